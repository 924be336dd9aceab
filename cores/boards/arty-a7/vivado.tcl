# NOT RUN: this script has never met Vivado.
#
#   vivado -mode batch -source vivado.tcl -tclargs PART PINS
#
# nttbench calls it in a folder where design.sv includes every source. It must leave bitstream.bit there.
lassign $argv part pins

read_verilog -sv design.sv
read_xdc $pins
synth_design -top board_top -part $part -include_dirs [glob -type d rtl*]
opt_design
place_design
route_design
report_utilization -file utilization.txt
report_timing_summary -file timing.txt

# Vivado writes a bitstream even if it misses timing.
foreach check {setup hold} {
    set worst [get_timing_paths -$check]
    set slack [get_property SLACK $worst]
    if {$slack < 0} {
        error "the clock [get_property ENDPOINT_CLOCK $worst] misses timing: its $check slack is $slack ns"
    }
}
write_bitstream -force bitstream.bit
