#include "runtime/cpus.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Reads up to two numbers; "max" and a missing file read as 0.
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char text[PATH_MAX];
    numbers[0] = numbers[1] = 0;
    if (snprintf(text, sizeof text, "%s/%s", folder, name) >= (int)sizeof text)
        return;
    FILE *file = fopen(text, "re");
    if (!file)
        return;
    if (fgets(text, sizeof text, file)) {
        char *rest = NULL;
        numbers[0] = strtoll(text, &rest, 10);
        numbers[1] = strtoll(rest, NULL, 10);
    }
    fclose(file);
}

static double quota_of(const char *folder, bool version2) {
    long long quota[2];
    long long period[2];
    read_numbers(folder, version2 ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (!version2) {
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? ceil((double)quota[0] / (double)quota[1]) : INT_MAX;
}

// Goes all the way up: a container may see its own group as the root of the mount.
static double quota_along(const char *mount, const char *group, bool version2) {
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s", mount, version2 ? "" : "/cpu", group) >=
        (int)sizeof folder)
        return INT_MAX;
    char *below_mount = folder + strlen(folder) - strlen(group);
    double quota = quota_of(folder, version2);
    for (char *slash = strrchr(below_mount, '/'); slash; slash = strrchr(below_mount, '/')) {
        *slash = '\0';
        quota = fmin(quota, quota_of(folder, version2));
    }
    return quota;
}

static bool lists_cpu(char *controllers) {
    while (controllers)
        if (strcmp(strsep(&controllers, ","), "cpu") == 0)
            return true;
    return false;
}

int cgroup_cpu_quota(const char *membership, const char *mount) {
    FILE *file = fopen(membership, "re");
    if (!file)
        return INT_MAX;
    double quota = INT_MAX;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) { // id:controllers:group
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        bool version2 = *controllers == '\0';
        if (version2 || lists_cpu(controllers))
            quota = fmin(quota, quota_along(mount, group, version2));
    }
    fclose(file);
    return (int)quota;
}

int available_cpus(void) {
    cpu_set_t mask[8]; // 8192 CPUs, the most that Linux is built for
    int cpus = sched_getaffinity(0, sizeof mask, mask) == 0 ? CPU_COUNT_S(sizeof mask, mask) : 1;
    int quota = cgroup_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    return quota < cpus ? quota : cpus;
}
