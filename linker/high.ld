/* RAM at 2^31, as Rocket and Chipyard have it. */
MEMORY { ram (rwx) : ORIGIN = 0x80000000, LENGTH = 64M }
