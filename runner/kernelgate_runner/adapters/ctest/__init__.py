"""The parts of the CTest adapter."""
