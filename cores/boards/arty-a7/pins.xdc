# The pins are those of Arty-A7-35-Master.xdc in Digilent/digilent-xdc. Vivado has never read this file.
set_property PACKAGE_PIN E3 [get_ports i_clk]
set_property PACKAGE_PIN A9 [get_ports i_rx]
set_property PACKAGE_PIN D10 [get_ports o_tx]
set_property PACKAGE_PIN H5 [get_ports {o_led[0]}]
set_property PACKAGE_PIN J5 [get_ports {o_led[1]}]
set_property IOSTANDARD LVCMOS33 [get_ports *]
set_property CFGBVS VCCO [current_design]
set_property CONFIG_VOLTAGE 3.3 [current_design]

create_clock -name oscillator -period 10 [get_ports i_clk]
create_generated_clock -name system -source [get_ports i_clk] -divide_by 2 [get_pins half_reg/Q]
