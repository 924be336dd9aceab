/* The RAM of our SoC (cores/soc/soc.v). A simulator provides only as much as the image needs. */
MEMORY { ram (rwx) : ORIGIN = 0x40000000, LENGTH = 64M }
