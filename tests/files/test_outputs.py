import pytest

from shortlist.errors import InvalidInputError, LimitError
from shortlist.files import parse_items, parse_outputs

FULL = 'item,input,output\n007,2+2,4\n007,NA,"no,\nidea"\nb,NA,none\nb,2+2,5\n'
GAPPY = FULL + "c,2+2,22\nd,2+2,four\nd,NA,\n"


def outputs(text, filename="outputs.csv", **options):
    parsed = parse_outputs(text.encode(), filename, **options)
    return {item.id: item.outputs for item in parsed.items}, parsed


@pytest.mark.parametrize(
    "text",
    [
        FULL,
        "\ufeff" + FULL.replace("\n", "\r\n"),
        'Run 7\n\nOutput;ITEM;Input\n4;007;2+2\n"no,\nidea";007;NA\n\nnone;b;NA\n5;b;2+2',
        FULL + "b,2+2,5\nb,NA,\n",
    ],
)
def test_a_long_table_gives_items_with_an_output_for_each_input(text):
    found, parsed = outputs(text)

    assert found == {"007": {"2+2": "4", "NA": "no,\nidea"}, "b": {"2+2": "5", "NA": "none"}}
    assert [(each.id, each.text) for each in parsed.inputs] == [("2+2", "2+2"), ("NA", "NA")]


def test_missing_outputs_are_named_whether_the_row_or_only_the_cell_is_absent():
    with pytest.raises(InvalidInputError) as refusal:
        outputs(GAPPY)

    assert "2 outputs are missing: “c” on “NA”; “d” on “NA”." in refusal.value.detail
    assert refusal.value.field == "missing"


@pytest.mark.parametrize(
    ("missing", "items", "of_the_last"),
    [
        ("drop-items", ["007", "b"], {"2+2": "5", "NA": "none"}),
        ("drop-inputs", ["007", "b", "c", "d"], {"2+2": "four"}),
        ("empty", ["007", "b", "c", "d"], {"2+2": "four", "NA": ""}),
    ],
)
def test_a_gap_can_be_dropped_or_judged_and_is_still_reported(missing, items, of_the_last):
    found, parsed = outputs(GAPPY, missing=missing)

    assert ([*found], found[items[-1]]) == (items, of_the_last)
    assert [each.id for each in parsed.inputs] == [*of_the_last]
    assert "“c” on “NA”" in parsed.warnings[0]


def test_other_columns_can_be_chosen_and_can_give_the_texts():
    lines = [
        '{"model": "a", "model_text": "Be brief.", "case": 1, "case_text": "Hi?", "reply": "Yo"}',
        '{"model": "b", "case": 1, "reply": "Hello"}',
    ]
    columns = {"item_column": "model", "input_column": "case", "output_column": "reply"}
    found, parsed = outputs("\n".join(lines), "runs.jsonl", **columns)

    assert found == {"a": {"1": "Yo"}, "b": {"1": "Hello"}}
    assert [each.text for each in parsed.items + parsed.inputs] == ["Be brief.", "b", "Hi?"]


def test_names_too_long_for_ids_are_numbered():
    found, parsed = outputs(FULL.replace("2+2", "x" * 201))

    assert found["b"] == {"input-1": "5", "input-2": "none"}
    assert parsed.inputs[0].text == "x" * 201


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (FULL + "b,NA,other\n", {}, "Row 7 gives “b” a second output for “NA”"),
        (FULL + ",NA,other\n", {}, "Row 7 has no item"),
        ("item,input,input text,output\na,1,Hi,x\nb,1,Ho,y\n", {}, "Row 3 gives the input “1”"),
        ("model,input,output\na,1,x\n", {}, "Name the columns: item, input, output"),
        ("item,input,output\na,1,x\nb,2,y\n", {"missing": "drop-items"}, "nothing is left"),
        (FULL, {"output_column": "Input"}, "their own column"),
        (FULL + f"c,NA,{'x' * 20_001}\n", {}, "over 20,000 characters in row 7"),
    ],
    ids=range(7),
)
def test_a_bad_table_is_refused_with_the_cause(text, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        outputs(text, **options)


def test_a_sparse_table_is_not_blown_up_to_every_pair():
    text = "item,input,output\n" + "".join(f"a{n},q{n},x\n" for n in range(1001))

    with pytest.raises(LimitError, match="1,001 items on 1,001 inputs"):
        outputs(text, missing="empty")


def test_a_long_table_read_as_plain_items_says_so():
    assert any("outputs" in warning for warning in parse_items(FULL.encode(), "a.csv").warnings)
