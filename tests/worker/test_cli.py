from pathlib import Path

import pytest
import torch

from tests.fleet import as_csv, read_csv, sail
from worker import cli

COMPRESS = "compress in.csv -o out.csv"


@pytest.fixture(autouse=True)
def _input(aiswake):
    Path("in.csv").write_text(as_csv(sail(20)))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (f"{COMPRESS} --max-error -1", "give metres"),
        (f"{COMPRESS} --max-error nan", "give metres"),
        (f"{COMPRESS} --max-window 3", "with its unit"),
        (f"{COMPRESS} --method zip", "'tccnn'"),
        (f"{COMPRESS} --keep 12", "0.12 or 12%"),
        (f"{COMPRESS} --keep 0.1 --max-error 5", "Pass one"),
        (f"{COMPRESS} --weights in.csv", "aiswake train"),
        ("compress in.csv -o in.csv", "also an input"),
        ("compress in.csv -o no/out.csv", "Cannot write no/out.csv"),
        ("compress missing.csv -o out.csv", "missing.csv"),
        ("feed in.csv --kafka localhost", "HOST:PORT"),
        ("feed udp://10110", "HOST:PORT"),
        ("feed missing.nm4", "'missing.nm4' is not a file"),
        ("feed kafka:///ais", "both a source and --topic"),
        (f"{COMPRESS} --timezone Paris", "Europe/Paris"),
        ("compress in.csv -o out.xls", ".geojson or .gpx"),
        ("feed in.csv", "Cannot reach Kafka at 127.0.0.1:"),
        ("export -o out.csv", "Cannot reach MongoDB at 127.0.0.1:"),
        ("export -o out.csv --bbox 1,2,3", "WEST,SOUTH,EAST,NORTH"),
        ("export -o out.csv --from 2024-02-02 --to 2024-02-01", "Swap"),
    ],
)
def test_a_mistake_gets_a_message_that_says_what_to_do(aiswake, command, words):
    assert words in aiswake(*command.split(), fails=True).err


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_cuda_without_a_gpu_is_a_clear_error(aiswake):
    assert "--device cpu" in aiswake(*COMPRESS.split(), "--device", "cuda", fails=True).err


@pytest.mark.parametrize("password", ["hunter2", "hunter2@x:y"])
def test_no_message_repeats_a_password(aiswake, nowhere, password):
    uri = f"mongodb://me:{password}@{nowhere}/db?serverSelectionTimeoutMS=100"
    said = aiswake("export", "-o", "out.csv", "--mongo", uri, fails=True).err
    assert "--mongo" in said
    assert "hunter2" not in said


def test_every_option_is_also_a_variable(aiswake, monkeypatch):
    for command in cli.aiswake.commands.values():
        for option in (param for param in command.params if param.param_type_name == "option"):
            assert option.envvar == "AISWAKE_" + option.opts[0][2:].upper().replace("-", "_")
    monkeypatch.setenv("AISWAKE_MAX_ERROR", "7")
    aiswake(*COMPRESS.split())
    assert read_csv("out.csv")[0]["bound_m"] == "7"
