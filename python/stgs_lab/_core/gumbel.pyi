# Tensors travel as DLPack capsules.
def forward(
    logits: object, tau: object, source: object, out: object, hard: bool, threads: int, /
) -> None: ...
def backward(
    logits: object,
    tau: object,
    source: object,
    out: object,
    grad: object,
    grad_tau: object,
    threads: int,
    /,
) -> None: ...
def philox(a: int, b: int, c: int, d: int, key: int, /) -> tuple[int, int, int, int]: ...
