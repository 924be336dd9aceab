from figures import measured
from nttbench.report.terminal import measurement_tables


def lines(*records):
    checked = [record.model_copy(update={"checked": {"small": ("random-1",)}}) for record in records]
    return [" ".join(line.split()) for line in measurement_tables(checked).splitlines()]


def test_an_accelerator_and_its_cycles_get_columns():
    table = lines(measured(), measured("s/accel", 90, accel="parametric:pe=8", accel_cycles=40))
    assert table[2].startswith("kernel op accelerator cycles in accelerator")
    assert table[5].startswith("s/accel ntt parametric:pe=8 90 40")


def test_the_heading_names_the_board_and_the_level_that_counts():
    heading = lines(measured(board="ulx3s", clock_mhz=25, cflags=["-O3"]))[0]
    assert heading.startswith("small: on ulx3s at 25 MHz, rv32im, RAM with 1 wait state, -O3,")
