# Alert rules for perfd. Name this file under rule_files in prometheus.yml. They assume that the
# daemons are scraped under job_name: perfd. After a change: promtool test rules perfd-alerts-test.yml
groups:
  - name: perfd
    rules:
      - alert: PerfdDown
        expr: up{job="perfd"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "perfd on {{ $labels.instance }} does not answer. Jobs go on; see systemctl status perfd."

      - alert: PerfdRestarting
        expr: changes(process_start_time_seconds{job="perfd"}[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "perfd on {{ $labels.instance }} has restarted {{ $value }} times in 30 minutes. See journalctl -u perfd."

      - alert: PerfdBusy
        expr: rate(process_cpu_seconds_total{job="perfd"}[5m]) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "perfd on {{ $labels.instance }} takes {{ $value | humanizePercentage }} of a core."

      - alert: PerfdRejectingMessages
        expr: rate(perfd_rejected_messages_total[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "perfd on {{ $labels.instance }} keeps refusing messages. Its log says whose, and why."

      - alert: PerfdResultsUnsaved
        expr: perfd_jobs_unsaved > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "perfd on {{ $labels.instance }} cannot write the results of {{ $value }} job(s)."

      - alert: PerfdDiskLow
        expr: perfd_disk_free_bytes / perfd_disk_size_bytes < 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "perfd's disk on {{ $labels.instance }} has {{ $value | humanizePercentage }} free. Lower keep-size or keep-age."

      - alert: PerfdPruningFails
        expr: increase(perfd_prune_failures_total[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "perfd on {{ $labels.instance }} cannot remove old jobs. Its log names the folder."

      - alert: PerfdParentUnreachable
        expr: perfd_parent_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "perfd on {{ $labels.instance }} cannot reach its parent. perfctl status there says why."

      - alert: PerfdHostLost
        expr: perfd_hosts_lost > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "perfd on {{ $labels.instance }} hears nothing from {{ $value }} host(s) of running jobs."

      - alert: PerfdJobHung
        expr: perfd_longest_hang_seconds > 600
        labels: {severity: warning}
        annotations:
          summary: "A job on {{ $labels.instance }} has hung for {{ $value | humanizeDuration }}. perfctl why names the ranks."

      # Only for jobs that have series of their own: see metrics-jobs in perfd.conf.
      - alert: PerfdJobMostlyInMpi
        expr: >-
          delta(perfd_job_mpi_seconds[10m]) / (delta(perfd_job_thread_seconds[10m]) > 0) > 0.8
          unless perfd_job_hung_seconds > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "Job {{ $labels.job_id }} of uid {{ $labels.uid }} on {{ $labels.instance }} spends {{ $value | humanizePercentage }} of its time in MPI."
