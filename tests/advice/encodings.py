"""Advice on the encoding of text files."""

from tests.advice import add, drop, instead, rows, swap

FILES = {"japanese.csv": rows("truth,pred", "犬,犬 猫,猫 猫,犬", 10).encode("shift_jis")}

ERRORS = [
    ("files.other_encoding", "evaluate japanese.csv --encoding ascii", swap("ascii", "shift_jis")),
    ("files.unknown_encoding", "evaluate japanese.csv --encoding jp", swap(" jp", " shift_jis")),
    ("files.encoding_alone", "evaluate book.xlsx[second] --encoding gbk", drop("--encoding gbk")),
]

FINDINGS = [
    ("findings.encoding_assumed.files", "evaluate japanese.csv", add("--encoding shift_jis")),
    (
        "findings.encoding_assumed.saved",
        "tally japanese.csv -o japanese.tally && evaluate japanese.tally",
        instead("tally japanese.csv --encoding shift_jis -o named.tally && evaluate named.tally"),
    ),
]

OUT_OF_REACH = {"engines.old_polars": "it needs an old Polars; test_odd_containers.py imitates one"}
