# The committed figures of the accelerators (docs/accelerators.md).

TABLE_3_SCHEMES := kyber-r1 dilithium-r2 falcon-512 falcon-1024 qtesla-p1 qtesla-p3 he-4096
OTHER_SCHEMES := newhope-512 newhope-1024 ml-kem ml-dsa
STREAMED_SCHEMES := ring-64-7681 ring-128-7681 kyber-r1 falcon-512 falcon-1024
PIPELINES := r2sdf r22sdf modr2
PIPELINED_MULTIPLIERS := modr2-serial modr2-parallel
PING_PONG := l-ntt h-ntt h-ntt-multiplier
REGISTER_BANKS := fntt intt untt
HLS := hls:pe=1 hls:pe=8
RNS_SCHEMES := $(foreach n,1024 4096,$(foreach primes,1 2 3 4,rns-$(n)-$(primes)))
units = $(1:%=--accel=parametric:pe=%)
drivers = $(1:%=--kernel=%/accel)

# $(1) is the file's name, and $(2) the command that writes it.
figures = $(call into_results,accel-$(1),$(2))

# $(2) are the designs and $(3) the schemes. All are placed on the one ECP5 that most of them fit.
counted = $(call figures,$(1),bench --core=picorv32-im $(2:%=--accel=%) $(call drivers,$(3)) $(4) $(ARGS))
placed = $(call figures,area-$(1),synth --device=85k $(2:%=--accel=%) $(3:%=--scheme=%))

.PHONY: accel-results accel-area architecture-results architecture-area

# Follow either with `make tables`.
accel-results: $(READY)
	$(NTTBENCH) setup --core=picorv32-im
	$(call figures,modmul,bench --core=picorv32-i --accel=modmul $(call drivers,'*') $(ARGS))
	$(call figures,table-3,bench --core=picorv32-im $(call units,1 8 32) $(call drivers,$(TABLE_3_SCHEMES)) \
		--edges=basic $(ARGS))
	$(call figures,figure-1,bench --core=picorv32-im $(call units,2 4 16) $(call drivers,falcon-512) $(ARGS))
	$(call figures,schemes,bench --core=picorv32-im $(call units,8) $(call drivers,$(OTHER_SCHEMES)) $(ARGS))

accel-area: $(READY)
	$(NTTBENCH) setup --core=picorv32-im --for synth
	$(call figures,area-modmul,synth --core=picorv32-i --accel=modmul --scheme=falcon-512 --family=xc7 --family=ecp5)
	$(call figures,area-with-core,synth --core=picorv32-im $(call units,1 2 4 8 16 32) --scheme=falcon-512 --family=xc7)
	$(call figures,area-ecp5,synth $(call units,8) --scheme=falcon-512 --family=ecp5)
	$(call figures,area-table-3,synth $(call units,1 8 32) $(TABLE_3_SCHEMES:%=--scheme=%) --family=xc7)

architecture-results: $(READY)
	$(NTTBENCH) setup --core=picorv32-im --accel=hls
	$(call counted,streaming,$(PIPELINES) $(PIPELINED_MULTIPLIERS),$(STREAMED_SCHEMES),--op=ntt --op=intt --op=polymul)
	$(call counted,ping-pong,$(PING_PONG),falcon-512,--op=ntt --op=intt --op=polymul)
	$(call counted,register-banks,$(REGISTER_BANKS),ml-kem)
	$(call counted,parentt,parentt,$(RNS_SCHEMES),--op=polymul --op=polymul_queued --edges=basic)
	$(call counted,hls,$(HLS),$(TABLE_3_SCHEMES),--op=ntt --op=intt)

architecture-area: $(READY)
	$(NTTBENCH) setup --accel=hls --for synth
	$(call placed,pipelines,$(PIPELINES),$(STREAMED_SCHEMES))
	$(call placed,pipelined-multipliers,$(PIPELINED_MULTIPLIERS),$(STREAMED_SCHEMES))
	$(call placed,ping-pong,$(PING_PONG),falcon-512)
	$(call placed,register-banks,$(REGISTER_BANKS),ml-kem)
	$(call figures,area-register-banks,synth $(REGISTER_BANKS:%=--accel=%) --scheme=ml-kem --family=asic)
	$(call placed,parentt,parentt,$(RNS_SCHEMES))
	$(call placed,mert,$(HLS) parametric:pe=1 parametric:pe=8,kyber-r1 falcon-512 falcon-1024)
