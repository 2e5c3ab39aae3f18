"""Compile the kernels while the image is built, so that no start has to."""

from model.methods import method_named
from pipeline.compression import Compressor
from pipeline.rehearsal import rehearse

rehearse(Compressor(method_named("tccnn"), 25.0, true_fixes=False))
