"""When no judgement is made. All texts are synthetic."""

import inspect
import random
import textwrap

import pytest

from tests.essay.documents import PLAIN, POLISHED
from vedette.essay.prose import prose_of
from vedette.essay.suitability import abstention

FOREIGN = {
    "german": """Ich finde, dass die Schule später beginnen sollte, weil wir am Morgen alle müde
        sind. Mein Bus kommt um halb sieben, also muss ich sehr früh aufstehen, und es ist dann
        noch dunkel. Was die Lehrer in der ersten Stunde sagen, vergesse ich so schnell, dass ich
        es am Abend noch einmal lesen muss. Meine Eltern meinen, ich solle früher ins Bett gehen,
        aber das hilft mir nicht, denn ich liege nur wach.""",
    "dutch": """Ik vind dat de school later moet beginnen, want in de ochtend is iedereen moe. Mijn
        bus komt om half zeven of nog eerder, dus ik had vorige week geen tijd over voor het
        ontbijt. Naar mijn mening is de indeling van de dag een vergissing, en de regering moet
        een oplossing zoeken. Het was beter toen we om negen uur begonnen, omdat elke leerling
        dan wakker was en goed kon opletten in de les.""",
    "danish": """Jeg synes, at skolen skal begynde senere, for om morgenen er vi alle trætte. Min
        bus kommer halv syv, så jeg er nødt til at stå op, mens det er mørkt. Det er svært at have
        lyst til at lære noget, når man ikke har sovet nok, og der er ingen mening med
        undervisning på det tidspunkt. Mine forældre siger, at jeg skal gå tidligt i seng, men det
        hjælper ikke, for jeg ligger bare vågen med åbne øjne.""",
    "spanish": """Creo que la escuela debería empezar más tarde, porque por la mañana todos estamos
        cansados. Mi autobús llega a las seis y media, así que me levanto cuando todavía es de
        noche y no me da tiempo a desayunar. Mis padres dicen que me acueste antes, pero eso no
        sirve de nada, ya que me quedo mirando el techo hasta las once. Sería mejor para todos
        entrar a las nueve y salir un poco más tarde.""",
    "russian": """Я считаю, что уроки должны начинаться позже, потому что утром мы все хотим спать.
        Мой автобус приходит в половине седьмого, и я встаю, когда на улице ещё темно. Родители
        говорят, что надо раньше ложиться, но это не помогает, так как я долго лежу без сна. На
        первом уроке я почти ничего не запоминаю, и вечером приходится читать всё заново.""",
    "chinese": "我认为学校应该晚一点上课，因为早上大家都很困。" * 12,
}
VERSE = """The bus comes early through the rain,
And I am at the stop again,
With half a sandwich in my hand
And sums I do not understand.
The driver nods, the windows steam,
My friend is halfway through a dream,
And all the streetlights, one by one,
Go out before we see the sun.
If I were head for just one day,
I know the first thing I would say."""
LEARNER = """in my opinon school is start to much early becuase studens no can sleep good. when i
    was in my contry we go school 9 oclock and every body happy , but here bus coming very early
    and i am tire all day. my mother she say go sleep early but i have many homework and to help
    her for cook. so i thing is more better if principal change time for all studen"""
RANDOM = random.Random(0)
WORDS = " ".join(PLAIN + POLISHED).split()


def cause(text):
    reason = abstention(text, prose_of(text), min_words=50)
    return reason and reason.code.removeprefix("essay.")


def one_line(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\n".join(POLISHED), id="dense"),
        pytest.param(one_line(LEARNER), id="learner"),
        pytest.param(PLAIN[0].upper(), id="capitals"),
        pytest.param(textwrap.fill(PLAIN[0], 35), id="narrow"),
        pytest.param(" ".join(PLAIN).replace(". ", ".\n"), id="a-sentence-a-line"),
    ],
)
def test_english_prose_is_judged(text):
    assert cause(text) is None


@pytest.mark.parametrize("language", FOREIGN)
def test_another_language_is_not_judged(language):
    assert cause(one_line(FOREIGN[language])) == "not_english"


@pytest.mark.parametrize(
    "text",
    [
        "Utdanning er en viktig rettighet for alle barn, og det er viktig at skolen tar hensyn til "
        "elevene. Mange mener at det er for tidlig å starte klokken åtte, og at to timer med "
        "ekstra søvn kan være en god løsning for ungdom. Forskning viser at elever som sover godt, "
        "har bedre læring og får mer ut av undervisning.",
        "Onderwijs is een recht van alle kinderen, en daarom moeten scholen over een verandering "
        "of verschuiving nadenken. Menig leerling had het moeilijk, wat invloed had op zijn "
        "ontwikkeling en opleiding. Volgens onderzoek is een latere opening van de school goed "
        "voor de verbetering van aandacht, of dat nu over wiskunde of taal gaat.",
    ],
    ids=["norwegian", "dutch"],
)
def test_a_language_that_shares_small_words_with_english_is_not_judged(text):
    assert cause(text) == "not_english"


def test_half_in_english_is_not_enough():
    assert cause(one_line(PLAIN[0] + FOREIGN["german"] + FOREIGN["spanish"])) == "not_english"


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(VERSE, id="verse"),
        pytest.param(inspect.getsource(textwrap.TextWrapper._wrap_chunks)[900:], id="code"),
        pytest.param("\n".join(f"| pupil {n} | {n * 7} | bus |" for n in range(30)), id="table"),
        pytest.param("\n".join(f"- bring the {word}" for word in WORDS[:40]), id="list"),
        pytest.param(" ".join(str(RANDOM.random()) for _ in range(90)) + ".", id="figures"),
        pytest.param("This is the essay that I wrote. " * 30, id="repeats"),
        pytest.param(" ".join(RANDOM.choices(WORDS, k=900)), id="shuffled"),
    ],
)
def test_what_is_not_prose_is_not_judged(text):
    assert cause(text) == "not_prose"


def test_keys_pressed_at_random_are_not_judged():
    assert cause(" ".join("".join(RANDOM.choices("asdfjkl", k=5)) for _ in range(90))) is not None


def test_quotations_do_not_count_towards_the_length():
    assert cause(f"{' '.join(WORDS[:30])}.\n\n> {PLAIN[1]}") == "too_short"
