groups:
  - name: aiswake
    rules:
      - alert: AiswakeFeedSilent
        # A worker that cannot store does not read either, and has an alert of its own.
        expr: |
          sum(increase(aiswake_lines_total[15m])) == 0
          unless min(aiswake_server_up) == 0
          unless max(aiswake_stuck) == 1
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: No worker has read a line for 30 minutes.
          action: Check the receiver, its aerial, and the sources on the Health dashboard.

      - alert: AiswakeSourceSilent
        expr: sum by (source) (increase(aiswake_feed_lines_total[30m])) == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The source {{ $labels.source }} has given no line for an hour.
          action: Check that receiver and its link. The feed's log says why a connection failed.

      - alert: AiswakeFeedDown
        expr: up{job="aiswake-feed"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The feed at {{ $labels.instance }} does not answer.
          action: Read its log and start it. What a receiver sends meanwhile is lost.

      - alert: AiswakeFeedDropping
        expr: increase(aiswake_feed_lost_total[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: The feed at {{ $labels.instance }} drops messages from a full buffer.
          action: Mend Kafka or the link to it. Raise --buffer to outlast a longer outage.

      - alert: AiswakeWorkerDown
        expr: up{job="aiswake-worker"} == 0 or absent(up{job="aiswake-worker"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A worker does not answer, or there is none.
          action: Read its log and start it. Nothing is lost while Kafka's retention lasts.

      - alert: AiswakeWorkerStuck
        expr: aiswake_stuck == 1
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The worker at {{ $labels.instance }} makes no progress, though its servers answer.
          action: If its log shows no refused write, restart it. That loses nothing.

      - alert: AiswakeServerAway
        expr: min by (server) (aiswake_server_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A worker gets no answer from {{ $labels.server }}.
          action: Mend the server or the link to it. The worker waits, and goes on by itself.

      - alert: AiswakeLagGrowing
        expr: |
          sum(aiswake_lag_records) > 1000
          and sum(aiswake_lag_records) > sum(aiswake_lag_records offset 10m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Records have come faster than they are read for 15 minutes.
          action: >-
            See which stage takes the time. If it is a write, give MongoDB more; otherwise add
            workers, up to one a partition.

      - alert: AiswakeWritesFailing
        expr: increase(aiswake_write_failures_total[3m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: MongoDB keeps failing the writes of {{ $labels.instance }}.
          action: >-
            The worker's log has MongoDB's reason. Check its disk, its primary and the user's
            rights, before Kafka's retention runs out.

      - alert: AiswakeRecordsLost
        # A worker finds a loss as it starts, which may be before its first scrape.
        expr: |
          sum by (cause) (
            (aiswake_lost_records_total unless aiswake_lost_records_total offset 1h)
            or increase(aiswake_lost_records_total[1h])
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: Kafka records were lost to {{ $labels.cause }} before they were stored.
          action: >-
            For retention, raise it past --max-window and your longest outage. For damage, check
            the broker's disk. If you have the lines, feed them again: nothing is stored twice.

      - alert: AiswakeRejectionsHigh
        # The reasons left out are those of sound traffic, of several stations, and of a replay.
        expr: |
          sum by (job) (increase(aiswake_rejected_total{
            reason!~"heard_again|same_second|covered|coarse|no_position"}[30m])) > 100
          > 0.2 * sum by (job) (increase(aiswake_lines_total[30m]))
          or
          sum by (source) (increase(aiswake_feed_rejected_total[30m])) > 100
          > 0.2 * sum by (source) (increase(aiswake_feed_lines_total[30m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over a fifth of the lines are damaged or cannot be read.
          action: >-
            Find the reason on the Health dashboard, and its meaning in docs/input.md. Check the
            baud rate, the aerial and the stations' clocks.

      - alert: AiswakeRatioCollapsed
        # Six hours, as a quiet harbour closes its windows in bursts three hours apart.
        expr: |
          sum(increase(aiswake_reports_total[6h])) / sum(increase(aiswake_points_total[6h]))
          < sum(increase(aiswake_reports_total[3d] offset 6h))
            / sum(increase(aiswake_points_total[3d] offset 6h)) / 3
          and sum(increase(aiswake_reports_total[6h])) > 5000
          and min(aiswake_bound_meters) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The ratio in points is under a third of that of the days before.
          action: >-
            See why windows close. For memory, raise --max-memory; for stop, find why workers
            restart. Otherwise look for a changed --max-error, or a station with a wrong clock.

      - alert: AiswakeGpuLost
        # It fails while it runs, or it started again and --device auto found none.
        expr: |
          max by (job, instance) (
            increase(aiswake_fallback_windows_total[1h]) > 0
              and on (job, instance) aiswake_worker_info{device="cuda"}
            or aiswake_worker_info{device="cpu"}
              and on (job, instance) max_over_time(aiswake_worker_info{device="cuda"}[1d])
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The worker at {{ $labels.instance }} no longer compresses on its GPU.
          action: Check nvidia-smi and the driver, then restart the worker. The bound still holds.
