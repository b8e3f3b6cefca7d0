from vedette.qr.reading.nearness import Neighbourhood


def box(left, top, width, height):
    return [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]


def test_a_line_belongs_to_its_nearest_code_and_to_one_nearly_as_near():
    near = Neighbourhood([box(0, 0, 100, 100), box(400, 0, 100, 100)])
    lines = [("left", box(0, 110, 90, 10)), ("both", box(190, 0, 80, 10))]
    assert near.texts(lines) == ["left\nboth", "both"]
    assert near.gaps(box(130, 140, 10, 10))[0] == 50


def test_lines_without_a_code_belong_to_none():
    assert Neighbourhood([]).texts([("words", box(0, 0, 9, 9))]) == []
