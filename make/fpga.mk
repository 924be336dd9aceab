# Bitstreams, boards and area (docs/fpga.md).

HARDWARE = $(CORES) $(ACCELS) $(if $(ACCEL),$(call each,--scheme,$(SCHEME)))
BITSTREAM = $(HARDWARE) $(call path,--board,$(BOARD)) $(call one,--wait-states,$(WAIT_STATES)) \
	$(call one,--fetch-wait-states,$(FETCH_WAIT_STATES)) $(call one,--memory-ports,$(MEMORY_PORTS))
NEED_BOARD = $(if $(BOARD),,$(error name a board, as in: make $@ CORE=picorv32-im BOARD=icebreaker))
SETUP_BOARD = $(NEED_BOARD)$(NTTBENCH) setup $(CORES) $(ACCELS) $(call path,--board,$(BOARD)) --for $@

.PHONY: bitstream flash emulate synth

bitstream: $(READY)
	$(SETUP_BOARD)
	$(NTTBENCH) bitstream $(BITSTREAM) $(call one,--seed,$(SEED)) $(call path,--out,$(OUT)) $(ARGS)

flash: $(READY)
	$(SETUP_BOARD)
	$(NTTBENCH) flash $(BITSTREAM) $(call path,--port,$(PORT)) $(call one,--seed,$(SEED)) $(ARGS)

emulate: $(READY)
	$(NEED_BOARD)$(NTTBENCH) setup $(CORES) $(ACCELS)
	$(NTTBENCH) emulate $(BITSTREAM) $(ARGS)

synth: $(READY)
	$(NTTBENCH) setup $(CORES) $(ACCELS) --for synth
	$(NTTBENCH) synth $(HARDWARE) $(call each,--family,$(FAMILY)) $(call one,--device,$(DEVICE)) $(call one,--seed,$(SEED)) $(call path,--out,$(OUT)) $(ARGS)

# The committed areas. Follow it with `make tables`. With FAMILY or DEVICE, it measures only the cores in PLACED.
PLACED := picorv32-i picorv32-im vexriscv
ESTIMATED := serv ibex-small ibex-maxperf cv32e40p cv32e40x
IN_GATES := $(PLACED) picorv32-im-serial picorv32-im-fast picorv32-imc $(ESTIMATED)
areas_of = $(call into_results,synthesis,synth $(call each,--core,$(1)) $(2) $(ARGS))

.PHONY: areas
areas: $(READY)
	$(NTTBENCH) setup $(call each,--core,$(IN_GATES)) --for synth
	$(call areas_of,$(PLACED),$(call each,--family,$(FAMILY)) $(call one,--device,$(DEVICE)) $(call one,--seed,$(SEED)))
ifeq ($(FAMILY)$(DEVICE),)
	$(call areas_of,$(ESTIMATED),--family=xc7)
	$(call areas_of,$(IN_GATES),--family=asic)
endif
