import pytest

from corpora.errors import UsageError
from corpora.l1 import find_l1
from corpora.regions import find_region, region_l1, region_map


@pytest.mark.parametrize(
    ("written", "code"),
    [
        ("07", "07"),
        (" 7 ", "07"),
        ("7.0", "07"),
        ("IN.36", "36"),
        ("new delhi-07-in", "07"),
        ("Hyderabad, India", "40"),
        ("Hyderabad, Andhra Pradesh", "02"),
        ("JAMMU & KASHMIR", "12"),
        ("sydney-02-au", None),
        ("99", None),
        ("India", None),
        (None, None),
    ],
)
def test_regions_are_found_as_people_write_them(written, code):
    assert find_region(written) == code


def test_only_the_papers_map_calls_tamil_nadu_telugu():
    regions = ["07", "36", "02", "40", "25", "34", "18"]
    right = ["Hindi", "Hindi", "Telugu", "Telugu", "Tamil", "Hindi", None]
    paper = ["Hindi", "Hindi", "Telugu", "Telugu", "Telugu", None, None]
    assert [region_l1(region) for region in regions] == right
    assert [region_l1(region, "brooke2013") for region in regions] == paper


def test_every_mapped_language_is_in_the_registry():
    assert all(find_l1(name).name == name for name in region_map().values())


def test_an_unknown_map_names_the_known_ones():
    with pytest.raises(UsageError, match="majority or brooke2013"):
        region_l1("07", "census")
