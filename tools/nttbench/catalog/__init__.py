"""Manifests: the schemes, kernels and cores that can be measured, built in or a user's own."""
