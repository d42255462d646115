# Each alert is quiet at first and then fires, for instance a alone.
rule_files: [perfd-alerts.yml]
evaluation_interval: 1m
tests:
  - name: PerfdDown
    interval: 1m
    input_series:
      - series: 'up{job="perfd",instance="a"}'
        values: 1 0x10
      - series: 'up{job="perfd",instance="b"}'
        values: 1 1 1 1 1 0 0 1x5
      - series: 'up{job="node",instance="c"}'
        values: 0x10
    alert_rule_test:
      - {alertname: PerfdDown, eval_time: 5m}
      - alertname: PerfdDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, severity: warning}
            exp_annotations:
              summary: "perfd on a does not answer. Jobs go on; see systemctl status perfd."

  - name: PerfdRestarting
    interval: 1m
    input_series:
      - series: 'process_start_time_seconds{job="perfd",instance="a"}'
        values: 1 1 2 2 3 3 4 4
      - series: 'process_start_time_seconds{job="perfd",instance="b"}'
        values: 1 1 1 2 2 2 2 2
    alert_rule_test:
      - {alertname: PerfdRestarting, eval_time: 5m}
      - alertname: PerfdRestarting
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, severity: warning}
            exp_annotations:
              summary: "perfd on a has restarted 3 times in 30 minutes. See journalctl -u perfd."

  - name: PerfdBusy
    interval: 1m
    input_series:
      - series: 'process_cpu_seconds_total{job="perfd",instance="a"}'
        values: 0+45x30
      - series: 'process_cpu_seconds_total{job="perfd",instance="b"}'
        values: 0+3x30
    alert_rule_test:
      - {alertname: PerfdBusy, eval_time: 15m}
      - alertname: PerfdBusy
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, severity: warning}
            exp_annotations:
              summary: "perfd on a takes 75% of a core."

  - name: PerfdRejectingMessages
    interval: 1m
    input_series:
      - series: 'perfd_rejected_messages_total{job="perfd",instance="a"}'
        values: 0+2x30
      - series: 'perfd_rejected_messages_total{job="perfd",instance="b"}'
        values: 0x17 5x12
    alert_rule_test:
      - {alertname: PerfdRejectingMessages, eval_time: 10m}
      - alertname: PerfdRejectingMessages
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, severity: warning}
            exp_annotations:
              summary: "perfd on a keeps refusing messages. Its log says whose, and why."

  - name: PerfdResultsUnsaved
    interval: 1m
    input_series:
      - series: 'perfd_jobs_unsaved{job="perfd",instance="a"}'
        values: 0 2x10
      - series: 'perfd_jobs_unsaved{job="perfd",instance="b"}'
        values: 0x5 1 0x5
    alert_rule_test:
      - {alertname: PerfdResultsUnsaved, eval_time: 5m}
      - alertname: PerfdResultsUnsaved
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, severity: critical}
            exp_annotations:
              summary: "perfd on a cannot write the results of 2 job(s)."

  - name: PerfdDiskLow
    interval: 1m
    input_series:
      - series: 'perfd_disk_free_bytes{job="perfd",instance="a"}'
        values: 4x20
      - series: 'perfd_disk_free_bytes{job="perfd",instance="b"}'
        values: 6x20
      - series: 'perfd_disk_size_bytes{job="perfd",instance="a"}'
        values: 100x20
      - series: 'perfd_disk_size_bytes{job="perfd",instance="b"}'
        values: 100x20
    alert_rule_test:
      - {alertname: PerfdDiskLow, eval_time: 14m}
      - alertname: PerfdDiskLow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, severity: warning}
            exp_annotations:
              summary: "perfd's disk on a has 4% free. Lower keep-size or keep-age."

  - name: PerfdPruningFails
    interval: 1m
    input_series:
      - series: 'perfd_prune_failures_total{job="perfd",instance="a"}'
        values: 0x5 1x5
      - series: 'perfd_prune_failures_total{job="perfd",instance="b"}'
        values: 3x11
    alert_rule_test:
      - {alertname: PerfdPruningFails, eval_time: 5m}
      - alertname: PerfdPruningFails
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, severity: warning}
            exp_annotations:
              summary: "perfd on a cannot remove old jobs. Its log names the folder."

  - name: PerfdParentUnreachable
    interval: 1m
    input_series:
      - series: 'perfd_parent_up{job="perfd",instance="a"}'
        values: 1 0x10
      - series: 'perfd_parent_up{job="perfd",instance="b"}'
        values: 1x5 0 1x5
    alert_rule_test:
      - {alertname: PerfdParentUnreachable, eval_time: 5m}
      - alertname: PerfdParentUnreachable
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, severity: warning}
            exp_annotations:
              summary: "perfd on a cannot reach its parent. perfctl status there says why."

  - name: PerfdHostLost
    interval: 1m
    input_series:
      - series: 'perfd_hosts_lost{job="perfd",instance="a"}'
        values: 0 3x10
      - series: 'perfd_hosts_lost{job="perfd",instance="b"}'
        values: 0x5 1 0x5
    alert_rule_test:
      - {alertname: PerfdHostLost, eval_time: 5m}
      - alertname: PerfdHostLost
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, severity: warning}
            exp_annotations:
              summary: "perfd on a hears nothing from 3 host(s) of running jobs."

  - name: PerfdJobHung
    interval: 1m
    input_series:
      - series: 'perfd_longest_hang_seconds{job="perfd",instance="a"}'
        values: 0+60x12
      - series: 'perfd_longest_hang_seconds{job="perfd",instance="b"}'
        values: 0+60x5 0x6
    alert_rule_test:
      - {alertname: PerfdJobHung, eval_time: 10m}
      - alertname: PerfdJobHung
        eval_time: 11m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, severity: warning}
            exp_annotations:
              summary: "A job on a has hung for 11m 0s. perfctl why names the ranks."

  - name: PerfdJobMostlyInMpi
    interval: 1m
    input_series:
      - series: 'perfd_job_mpi_seconds{job="perfd",instance="a",uid="1000",job_id="1"}'
        values: 0+90x50
      - series: 'perfd_job_mpi_seconds{job="perfd",instance="a",uid="1000",job_id="2"}'
        values: 0+20x50
      - series: 'perfd_job_mpi_seconds{job="perfd",instance="a",uid="1000",job_id="3"}'
        values: 0+100x50
      - series: 'perfd_job_thread_seconds{job="perfd",instance="a",uid="1000",job_id="1"}'
        values: 0+100x50
      - series: 'perfd_job_thread_seconds{job="perfd",instance="a",uid="1000",job_id="2"}'
        values: 0+100x50
      - series: 'perfd_job_thread_seconds{job="perfd",instance="a",uid="1000",job_id="3"}'
        values: 0+100x50
      - series: 'perfd_job_hung_seconds{job="perfd",instance="a",uid="1000",job_id="1"}'
        values: 0x50
      - series: 'perfd_job_hung_seconds{job="perfd",instance="a",uid="1000",job_id="3"}'
        values: 1+60x50
    alert_rule_test:
      - {alertname: PerfdJobMostlyInMpi, eval_time: 25m}
      - alertname: PerfdJobMostlyInMpi
        eval_time: 45m
        exp_alerts:
          - exp_labels: {job: perfd, instance: a, uid: "1000", job_id: "1", severity: info}
            exp_annotations:
              summary: "Job 1 of uid 1000 on a spends 90% of its time in MPI."
