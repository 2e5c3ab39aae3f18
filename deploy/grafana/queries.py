"""The PromQL that several panels share."""

RANGE, RECENT = "$__range", "$__rate_interval"


def total(vector: str, by: str = "") -> str:
    return f"sum by ({by}) ({vector})" if by else f"sum({vector})"


def rate(counter: str, by: str = "", span: str = RECENT) -> str:
    return total(f"rate({counter}[{span}])", by)


def counted(counter: str, by: str = "", span: str = RANGE) -> str:
    """What all workers counted in the span.

    increase() alone misses what a new worker counts before its first scrape, as in a backlog.
    """
    rise = f"increase({counter}[{span}])"
    first = f"min_over_time({counter}[{span}]) unless {counter} offset {span}"
    return total(f"{rise} + ({first}) or {rise}", by)


def ratio(above: str, below: str) -> str:
    """Absent, and not NaN, where there is nothing to divide by."""
    return f"({above}) / ({below} > 0)"


def quantile(share: float, histogram: str, labels: str = "", span: str = RECENT) -> str:
    """Absent, and not NaN, where nothing was observed."""
    return f"histogram_quantile({share}, {rate(f'{histogram}_bucket{labels}', 'le', span)}) >= 0"
