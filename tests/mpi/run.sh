#!/bin/sh
# Starts a program on this host alone, with a time limit so that a hang fails. The settings are Open MPI's.
# usage: tests/mpi/run.sh RANKS PROGRAM [ARGUMENT...]
set -eu
ranks=$1
shift

# Ranks talk through shared memory, and mpirun to them through loopback. It must not look for ssh.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
# Containers often forbid the system call that copies between processes.
export OMPI_MCA_btl_vader_single_copy_mechanism=none
# There may be more ranks than cores, so neither they nor their threads may spin or be pinned.
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
export OMPI_MCA_mpi_yield_when_idle="${OMPI_MCA_mpi_yield_when_idle:-1}"
export OMP_WAIT_POLICY=passive
[ "$(id -u)" != 0 ] || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

exec timeout -k 5 "${IMPEL_TEST_TIMEOUT:-240}" "${MPIRUN:-mpirun}" -n "$ranks" "$@" </dev/null
