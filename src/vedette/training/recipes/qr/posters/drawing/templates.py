"""The layouts, as data.

A part is a name, its left, top, right and bottom in percent of the page, and perhaps an alignment.
The names are those of the ornaments, `code`, `brand`, `heading`, `body`, `address`, and `prose`
for a heading with the body straight below it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from vedette.training.recipes.qr.posters.drawing.paint import Box

_ALIGNMENTS = {"": 0.0, "centre": 0.5, "right": 1.0}


@dataclass(frozen=True)
class Layout:
    kind: str
    size: tuple[int, int]
    moods: str
    """The palettes to choose from."""
    families: str
    """The font families to choose from."""
    plan: str

    def parts(self) -> Iterator[tuple[str, Box, float]]:
        """Each part's name, box and alignment, from the back to the front."""
        for part in self.plan.split(";"):
            name, *fields = part.split()
            edges = zip(fields[:4], self.size * 2, strict=True)
            left, top, right, bottom = (round(float(edge) * side / 100) for edge, side in edges)
            yield name, (left, top, right, bottom), _ALIGNMENTS["".join(fields[4:])]


# fmt: off
SPLITS: Mapping[str, Mapping[str, Layout]] = {
    "train": {
        "event": Layout(
            "poster", (560, 780), "deep vivid", "sans",
            "photo 0 0 100 20; brand 6 21 94 27 centre; prose 6 27 94 56 centre; code 4 57 96 93;"
            "address 4 93 96 99 centre",
        ),
        "campaign": Layout(
            "poster", (560, 780), "white pastel", "sans",
            "wedge 0 0 100 30; brand 6 2 94 8; heading 6 9 94 23; body 6 32 94 55;"
            "code 4 56 96 92; band 0 93 100 100; address 4 93 96 100 centre",
        ),
        "billboard": Layout(
            "poster", (780, 520), "vivid deep pastel", "sans",
            "bubbles 0 0 100 100; icon 4 5 11 16; brand 13 5 56 16; prose 4 21 56 86;"
            "code 58 8 98 86; address 20 88 96 97 right",
        ),
        "menu": Layout(
            "poster", (520, 780), "paper deep", "serif",
            "frame 3 2 97 98; icon 44 4 56 11; brand 8 11 92 17 centre; rule 25 18 75 18;"
            "code 7 19 93 55; address 7 55 93 60 centre; prose 9 62 91 95 centre",
        ),
        "parking": Layout(
            "sign", (540, 760), "white", "sans",
            "band 0 0 100 20; icon 5 3 25 17; heading 28 3 96 18; body 6 22 94 47;"
            "code 4 48 96 86; address 4 86 96 92 centre; band 0 93 100 100;"
            "brand 10 93 90 100 centre; screws 3 2 97 98",
        ),
        "hazard": Layout(
            "sign", (780, 540), "yellow", "sans",
            "stripes 0 0 100 7; stripes 0 93 100 100; code 2 9 42 83; brand 45 10 96 20;"
            "prose 45 22 96 82; address 4 83 96 92",
        ),
        "table_tent": Layout(
            "sign", (480, 740), "vivid deep", "sans",
            "brand 6 2 94 9 centre; heading 6 10 94 23 centre; card 6 24 94 69; code 8 25 92 63;"
            "address 8 63 92 68 centre; body 7 72 93 98 centre",
        ),
        "meter_label": Layout(
            "sign", (720, 560), "white pastel", "sans",
            "frame 1 1 99 99; brand 5 4 60 14; barcode 68 5 95 13; rule 5 16 95 16;"
            "prose 5 19 53 85; code 55 18 97 86; address 5 87 95 95 right",
        ),
        "bank_letter": Layout(
            "letter", (570, 790), "paper", "serif sans",
            "icon 8 3 16 9; brand 18 3 92 9; rule 8 10 92 10; lines 8 12 36 19; date 74 12 94 16;"
            "prose 8 21 92 53; code 6 54 94 88; address 6 88 94 92 centre; signature 9 93 30 98",
        ),
        "invoice": Layout(
            "letter", (570, 790), "paper white", "sans",
            "band 0 0 100 9; brand 7 1 70 8; date 76 2 96 7; prose 7 11 93 40; table 7 41 93 56;"
            "code 30 57 96 92; lines 7 61 27 76; address 7 92 93 97 right",
        ),
        "penalty_ticket": Layout(
            "letter", (440, 790), "yellow paper", "mono sans",
            "checks 0 0 100 3; brand 6 4 94 10 centre; date 6 10 50 14; time 80 10 98 14;"
            "rule 4 15 96 15; prose 6 16 94 51; code 3 52 97 87; address 3 87 97 92 centre;"
            "barcode 14 93 86 98",
        ),
        "delivery_card": Layout(
            "letter", (780, 540), "paper pastel", "sans",
            "band 0 0 3 100; brand 6 4 60 15; barcode 68 5 96 15; prose 6 19 56 76;"
            "lines 6 78 45 87; code 58 18 98 87; address 6 88 96 97 right",
        ),
        "phone_light": Layout(
            "mail", (400, 800), "white", "sans",
            "status 6 0 94 4; buttons 55 5 98 7.5; heading 5 9 95 18; avatar 5 19 16 25;"
            "brand 18 19 80 23; time 84 19 99 23; lines 18 24 50 26; body 5 28 95 55;"
            "code 2 56 98 89; address 3 89 97 94 centre; panel 0 95 100 100; buttons 5 96 95 98.5",
        ),
        "phone_dark": Layout(
            "mail", (400, 800), "night", "sans",
            "status 6 0 94 4; avatar 5 6 16 12; brand 18 6 72 11; date 75 6 99 11;"
            "rule 0 13 100 13; prose 5 15 95 53; code 2 54 98 89; address 3 89 97 94;"
            "buttons 5 96 95 98.5",
        ),
        "desktop_light": Layout(
            "mail", (800, 640), "white", "sans",
            "band 0 0 100 6; buttons 76 1.5 99 4.5; panel 0 6 18 100; lines 2 10 16 50;"
            "avatar 21 8 27 15; brand 28 8 80 15; time 91 8 99 14; prose 21 17 96 50;"
            "code 20 51 85 93; address 21 93 96 99",
        ),
        "desktop_dark": Layout(
            "mail", (800, 560), "night", "sans",
            "panel 0 0 100 7; buttons 1 2 30 5; panel 0 7 7 100; heading 10 9 96 22;"
            "avatar 10 23 15 31; brand 17 23 70 30; date 85 23 99 30; rule 10 33 97 33;"
            "body 10 36 58 88; code 60 35 98 89; address 10 90 96 97 right",
        ),
    },
    "val": {
        "gallery": Layout(
            "poster", (780, 560), "pastel deep", "serif sans",
            "photo 0 0 42 28; code 1 30 41 89; brand 46 5 96 15; band 46 17 60 18;"
            "prose 46 22 96 87; address 3 90 97 98",
        ),
        "charger": Layout(
            "sign", (500, 780), "deep white", "sans",
            "icon 5 2 19 11; brand 22 3 95 10; band 0 12 100 13; code 4 14 96 52;"
            "address 4 52 96 58 centre; panel 0 59 100 100; prose 6 61 94 97;"
            "screws 3 1.5 97 98.5",
        ),
        "official_notice": Layout(
            "letter", (570, 790), "paper", "serif",
            "icon 45 2 55 9; brand 8 9 92 15 centre; rule 8 16 92 16; heading 8 17 92 27 centre;"
            "body 9 28 91 51; panel 7 52 93 93; code 8 53 92 87; address 9 87 91 92 centre;"
            "lines 8 95 92 99",
        ),
        "phone_branded": Layout(
            "mail", (410, 800), "white night", "sans",
            "band 0 0 100 12; status 6 0 94 4; brand 5 5 95 11 centre; heading 5 14 95 24 centre;"
            "code 2 25 98 59; address 3 59 97 64 centre; body 6 66 94 94 centre;"
            "rule 0 95 100 95; buttons 10 96 90 98.5",
        ),
    },
    "test": {
        "festival": Layout(
            "poster", (560, 790), "vivid pastel", "sans serif",
            "bubbles 0 0 100 100; heading 6 3 94 19 centre; code 4 20 96 56;"
            "address 4 56 96 62 centre; body 8 64 92 87 centre; stripes 0 88 100 91;"
            "brand 6 92 94 99 centre",
        ),
        "side_banner": Layout(
            "poster", (600, 780), "paper deep", "sans serif",
            "photo 0 0 20 100; band 20 0 21 100; prose 25 4 96 46; code 23 47 98 84;"
            "address 24 84 98 90; rule 25 91 96 91; brand 25 92 96 98 right",
        ),
        "bus_stop": Layout(
            "sign", (780, 560), "vivid", "sans",
            "card 2 22 98 97; heading 4 3 84 20; icon 86 3 97 19; body 5 26 54 76;"
            "brand 5 78 54 87; code 56 24 96 87; address 5 88 95 95 right; screws 1.5 2 98.5 98",
        ),
        "door_plate": Layout(
            "sign", (640, 700), "pastel yellow night", "serif sans",
            "frame 2 2 98 98; prose 7 5 93 41 centre; code 6 42 94 83; address 6 83 94 89 centre;"
            "brand 10 89 90 96 centre; screws 5 5 95 95",
        ),
        "utility_bill": Layout(
            "letter", (570, 790), "paper white", "sans mono",
            "brand 35 2 93 9 right; barcode 7 4 30 8; date 7 10 40 13; code 5 14 70 48;"
            "lines 73 18 94 40; address 7 48 93 53; band 7 54 93 54.5; prose 7 56 93 86;"
            "table 7 87 93 99",
        ),
        "memo": Layout(
            "letter", (740, 600), "paper", "mono serif",
            "brand 5 3 72 12; date 80 4 97 11; band 5 13 95 14; heading 5 16 95 30;"
            "code 3 31 45 88; body 47 33 95 78; signature 66 80 88 87; address 5 89 95 96",
        ),
        "phone_card": Layout(
            "mail", (400, 800), "night", "sans",
            "status 6 0 94 4; buttons 2 5 45 7.5; avatar 4 9 15 15; brand 17 9 80 14;"
            "time 84 9 99 14; card 2 16 98 98; prose 7 18 93 55 centre; code 4 56 96 91;"
            "address 5 91 95 96 centre",
        ),
        "desktop_panes": Layout(
            "mail", (800, 660), "white", "sans",
            "panel 0 0 100 8; buttons 2 2.5 50 5.5; band 0 8 4 100; lines 6 11 25 98;"
            "rule 27 8 27 100; heading 30 10 97 20; avatar 30 21 35 27; brand 37 21 82 27;"
            "date 86 21 99 27; body 30 29 97 51; code 29 52 98 93; address 29 93 98 99 centre",
        ),
    },
}
# fmt: on
