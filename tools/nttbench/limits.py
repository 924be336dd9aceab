"""The limits on what users bring. docs/limits.md states them."""

MANIFEST_BYTES = 1 << 20  # Holds four orders of the largest ring.
RESULTS_BYTES = 128 << 20
TEXT_BYTES = 16 << 20
COEFFICIENT_FILE_BYTES = 1 << 20
BYTES_PER_COEFFICIENT = 100  # On top of COEFFICIENT_FILE_BYTES. The widest coefficient has 58 digits.
PIPE_SECONDS = 0.5

NESTING = 32
KEYS = 1000
MANIFEST_ITEMS = 10_000
MANIFEST_INTEGERS = 32_768  # An order of the largest ring.
MANIFEST_DIGITS = 300  # Such an integer still converts to a float.
RESULTS_BRACKETS = 3_000_000  # A measurement has about ten.

FORMULA_CHARACTERS = 10_000
FORMULA_TOKENS = 500  # Evaluation recurses at most once for each.
FORMULA_BITS = 4096
GENERATED_ENTRIES = 1 << 22

OPTION_CHARACTERS = 100_000
PATTERN_CHARACTERS = 255
PATH_PATTERN_CHARACTERS = 2000
STACK_BYTES = 1 << 24
MATRIX_SIDE = 8  # ML-DSA-87 has 8x7.
MATRIX_COEFFICIENTS = 1 << 18
MESSAGES = 10_000
TABLE_CELLS = 2_000_000

PROOF_SECONDS = 300  # Of CPU time, for a proof that was asked for.
UNASKED_PROOF_SECONDS = 30
MOST_PROOF_SECONDS = 1_000_000
PREDICTED_INSTRUCTIONS = 5_000_000  # About a quarter of a minute.
