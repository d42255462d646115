#include "daemon/config/config_keys.h"

#define FIELD(name) offsetof(struct config, name)
#define LIMIT (CONFIG_RELOADS | CONFIG_NOT_SHARED | CONFIG_OPTIONAL)

const struct config_key config_keys[] = {
    {"runtime-dir", &config_directory, FIELD(runtime_dir), NULL, CONFIG_NOT_SHARED},
    {"state-dir", &config_directory, FIELD(state_dir), NULL, CONFIG_NOT_SHARED},
    {"filter", &config_path, FIELD(filter), NULL, CONFIG_RELOADS},
    {"recorder-size", &config_size, FIELD(recorder_bytes), "256M", 0},
    {"disk-reserve", &config_size, FIELD(reserve_bytes), "512M", 0},
    {"operators", &config_group, FIELD(operators), NULL, LIMIT},
    {"quota-jobs", &config_count, FIELD(quota_jobs), "1024", LIMIT},
    {"quota-connections", &config_count, FIELD(quota_connections), "2048", LIMIT},
    {"quota-memory", &config_size, FIELD(quota_memory_bytes), "4G", LIMIT},
    {"quota-disk", &config_size, FIELD(quota_disk_bytes), "20G", LIMIT},
    {"keep-age", &config_duration, FIELD(keep_ns), NULL, LIMIT},
    {"keep-size", &config_size, FIELD(keep_bytes), NULL, LIMIT},
    {"metrics-listen", &config_address, FIELD(metrics_listen), NULL,
     CONFIG_NOT_SHARED | CONFIG_OPTIONAL},
    {"metrics-jobs", &config_few, FIELD(metrics_jobs), NULL, LIMIT},
    {"metrics-regions", &config_few, FIELD(metrics_regions), NULL, LIMIT},
    {"listen", &config_address, FIELD(listen), NULL, CONFIG_NOT_SHARED},
    {"parent", &config_address, FIELD(parent), NULL, CONFIG_NOT_SHARED},
    {"key", &config_path, FIELD(key), NULL, CONFIG_NOT_SHARED},
    {"parent-key", &config_path, FIELD(parent_key), NULL, CONFIG_NOT_SHARED},
    {"allowed-keys", &config_path, FIELD(allowed_keys), NULL, CONFIG_NOT_SHARED},
    {0},
};
