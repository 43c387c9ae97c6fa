// How many CPUs this process may use.
#ifndef RUNTIME_CPUS_H
#define RUNTIME_CPUS_H

// The tightest CPU quota, rounded up, of the cgroups in `membership` (as /proc/self/cgroup) and
// their ancestors under `mount` (as /sys/fs/cgroup). INT_MAX if there is none.
int cgroup_cpu_quota(const char *membership, const char *mount);

// The smaller of the calling thread's affinity mask and that quota.
int available_cpus(void);

#endif
