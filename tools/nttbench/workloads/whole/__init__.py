"""ML-KEM, ML-DSA and Keccak as workloads. docs/whole-schemes.md lists their inputs."""
