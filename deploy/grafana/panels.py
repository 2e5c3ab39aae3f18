"""The few kinds of panel, and the frame around them. Queries are given by their legends."""

import re
from typing import TypeVar

from grafana_foundation_sdk.builders import (
    bargauge,
    common,
    dashboard,
    prometheus,
    stat,
    timeseries,
)
from grafana_foundation_sdk.models import common as kinds
from grafana_foundation_sdk.models import dashboard as parts

Panel = stat.Panel | timeseries.Panel | bargauge.Panel
Queries = dict[str, str]
Steps = dict[float, str]  # from each value up, a colour

RATIO, COUNT, A_SECOND = "suffix: : 1", "short", "suffix:/s"
_SOURCE = kinds.DataSourceRef(type_val="prometheus", uid="${datasource}")
_Panel = TypeVar("_Panel", stat.Panel, timeseries.Panel, bargauge.Panel)


def figure(
    title: str, meaning: str, unit: str, queries: Queries, colour: str = "blue",
    steps: Steps | None = None, width: int = 4, named: bool = False, empty: str = "none yet",
) -> stat.Panel:  # fmt: skip
    """A large number. With `named`, its legend says which of several queries gave it."""
    mode = kinds.BigValueTextMode.VALUE_AND_NAME if named else kinds.BigValueTextMode.VALUE
    return (
        _filled(stat.Panel(), title, meaning, unit, queries, instant=True)
        .span(width)
        .height(4)
        .no_value(empty)
        .text_mode(mode)
        .wide_layout(False)
        .graph_mode(kinds.BigValueGraphMode.NONE)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .thresholds(_thresholds(colour, steps or {}))
    )


def chart(
    title: str, meaning: str, unit: str, queries: Queries, width: int = 8, stacked: bool = False,
    empty: str = "Nothing in this time",
) -> timeseries.Panel:  # fmt: skip
    stacking = kinds.StackingMode.NORMAL if stacked else kinds.StackingMode.NONE
    return (
        _filled(timeseries.Panel(), title, meaning, unit, queries, instant=False)
        .span(width)
        .height(8)
        .min(0)
        .no_value(empty)
        .line_width(2)
        .fill_opacity(35 if stacked else 6)
        .stacking(common.StackingConfig().mode(stacking))
        .color_scheme(dashboard.FieldColor().mode(parts.FieldColorModeId.PALETTE_CLASSIC))
        .legend(common.VizLegendOptions().show_legend(True))
        .tooltip(
            common.VizTooltipOptions()
            .mode(kinds.TooltipDisplayMode.MULTI)
            .sort(kinds.SortOrder.DESCENDING)
        )
    )


def bars(title: str, meaning: str, unit: str, queries: Queries, width: int = 8) -> bargauge.Panel:
    panel = bargauge.Panel()
    if label := re.fullmatch(r"{{(\w+)}}", next(iter(queries))):  # or a lone bar has no name
        panel.display_name(f"${{__field.labels.{label[1]}}}")
    return (
        _filled(panel, title, meaning, unit, queries, instant=True)
        .span(width)
        .height(8)
        .min(0)
        .no_value("No window has closed in this time")
        .orientation(kinds.VizOrientation.HORIZONTAL)
        .display_mode(kinds.BarGaugeDisplayMode.BASIC)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .thresholds(_thresholds("blue", {}))
    )


def as_limit(panel: timeseries.Panel, legend: str) -> timeseries.Panel:
    """Draw one series as a dashed red line."""
    looks = {
        "color": {"mode": "fixed", "fixedColor": "red"},
        "custom.lineStyle": {"fill": "dash", "dash": [10, 10]},
        "custom.fillOpacity": 0,
    }
    return panel.override_by_name(legend, [parts.DynamicConfigValue(*one) for one in looks.items()])


def board(title: str, meaning: str, since: str, rows: dict[str, list[Panel]]) -> parts.Dashboard:
    others = dashboard.DashboardLink("aiswake").type(parts.DashboardLinkType.DASHBOARDS)
    built = (
        dashboard.Dashboard(title)
        .uid(f"aiswake-{title.lower()}")
        .description(meaning)
        .tags(["aiswake"])
        .time(f"now-{since}", "now")
        .refresh("30s")
        .tooltip(parts.DashboardCursorSync.CROSSHAIR)
        .link(others.tags(["aiswake"]))
        .with_variable(
            dashboard.DatasourceVariable("datasource").label("Prometheus").type("prometheus")
        )
    )
    number = 0
    for heading, panels in rows.items():
        built.with_row(dashboard.Row(heading).id(number := number + 1))
        for panel in panels:
            built.with_panel(panel.id(number := number + 1))
    return built.build()


def _filled(
    panel: _Panel, title: str, meaning: str, unit: str, queries: Queries, instant: bool
) -> _Panel:
    panel.title(title).description(meaning).unit(unit).datasource(_SOURCE)
    if unit == RATIO:
        panel.decimals(1)
    for k, (legend, expression) in enumerate(queries.items()):
        query = prometheus.Dataquery().expr(expression).legend_format(legend)
        panel.with_target((query.instant() if instant else query.range()).ref_id(chr(ord("A") + k)))
    return panel


def _thresholds(colour: str, steps: Steps) -> dashboard.ThresholdsConfig:
    every = [parts.Threshold(None, colour), *(parts.Threshold(*step) for step in steps.items())]
    return dashboard.ThresholdsConfig().mode(parts.ThresholdsMode.ABSOLUTE).steps(every)
