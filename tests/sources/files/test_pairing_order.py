from tests.sources.files.reading import read


def test_parts_are_paired_by_position_in_the_order_given(write):
    """The first part is far the slowest to read, so the others would overtake it."""
    sizes = [20_000, *[1] * 7]
    parts = [write("pred\n" + f"c{n}\n" * size, f"{n}.csv") for n, size in enumerate(sizes)]
    key = write("truth\n" + "".join(f"c{n}\n" * size for n, size in enumerate(sizes)), "key.csv")
    expected = {(f"c{n}", f"c{n}"): size for n, size in enumerate(sizes)}
    assert read(*parts, truth_file=key) == expected
