#!/bin/sh
# Runs a command as if on the host of its MPI rank: with a host name of its own, and booted ten days before the last.
rank=${OMPI_COMM_WORLD_RANK:-$SLURM_PROCID}
[ "$(id -u)" = 0 ] || as_user=--map-root-user
exec unshare $as_user --uts --time --monotonic $((rank * 864000)) --boottime $((rank * 864000)) --fork \
  sh -c 'hostname "$0" && exec "$@"' "node$rank" "$@"
