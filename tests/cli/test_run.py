import codecs

from support import SMALL_NTT, SMALL_RING, nttbench, write

SMALL = ("run", "--core", "picorv32-im", "--ring", SMALL_RING)
X = [0, 1, 0, 0, 0, 0, 0, 0]


def test_the_raw_output_is_one_integer_a_line(tmp_path):
    write(tmp_path, {"x.csv": codecs.BOM_UTF8 + "\r\n".join(map(str, X)).encode()})
    done = nttbench(*SMALL, "--kernel", "*/ref", "--op", "ntt", "--input", tmp_path / "x.csv")
    assert done.stdout == "3\n14\n5\n12\n10\n7\n11\n6\n"


def test_a_product_takes_both_operands(tmp_path):
    write(tmp_path, {"x.json": str([X, [0, 0, 0, 0, 0, 1, 0, 5]])})
    done = nttbench(*SMALL, "--kernel", "*/ref", "--op", "polymul", "--input", tmp_path / "x.json")
    assert done.stdout.split() == ["12", "0", "0", "0", "0", "0", "1", "0"]  # X (X^5 + 5 X^7) = X^6 - 5


def test_a_wrong_output_is_shown_and_fails(tmp_path):
    write(tmp_path, {"x": str(X), "k.c": SMALL_NTT.replace("/* AFTER */", "a[0]++;")})
    done = nttbench(*SMALL, "--source=k.c", "--symbol=ntt", "--input=x", status=1, cwd=tmp_path)
    assert done.stdout.startswith("4\n14\n")
    assert "coefficient 0 is 4, expected 3" in done.stderr


def test_a_bad_input_names_its_file_and_position(tmp_path):
    write(tmp_path, {"x.txt": "1 2 3 17"})
    done = nttbench(*SMALL, "--kernel=*/ref", "--input=x.txt", status=2, cwd=tmp_path)
    assert "x.txt: coefficient 3 (line 1) is 17" in done.stderr
    assert "cannot read" in nttbench(*SMALL, "--kernel=*/ref", "--input=absent", status=2).stderr
