// Where a process stands in a job. The recorder notes its host, its clocks and these variables, and interprets nothing.
// In a fork of a process that had a stream, it adds that one's pid as `forkedFrom`.

/** Each launcher's rank and size. MPI's come before Slurm's, since `mpirun` may run inside a step. */
const launchers = [
  ['OMPI_COMM_WORLD_RANK', 'OMPI_COMM_WORLD_SIZE'],
  // MPICH and Intel MPI.
  ['PMI_RANK', 'PMI_SIZE'],
  // A batch script has a SLURM_PROCID too, and no step.
  ['SLURM_PROCID', 'SLURM_STEP_NUM_TASKS'],
] as const

export const launcherVariables: readonly string[] = launchers.flat()

const mostRanks = 2 ** 24

type Variables = Readonly<Partial<Record<string, string>>>

export interface Place {
  readonly rank: number
  readonly rankCount: number
}

/** Undefined unless the process is one of several ranks. */
export function placeOf(variables: Variables): Place | undefined {
  const names = launchers.find((pair) => pair.every((name) => /^\d+$/.test(variables[name] ?? '')))
  const [rank, rankCount] = names?.map((name) => Number(variables[name])) ?? []
  return rankCount > 1 && rankCount <= mostRanks && rank < rankCount ? { rank, rankCount } : undefined
}

/** The same in all ranks of one launch. Empty if the launcher does not tell its launches apart. */
export const launchOf = ({ PMIX_NAMESPACE, SLURM_JOB_ID, SLURM_STEP_ID, OMPI_COMM_WORLD_RANK }: Variables): string =>
  // Under `mpirun`, the step is that of the launcher's own daemon, which the first host lacks.
  (OMPI_COMM_WORLD_RANK ? [PMIX_NAMESPACE] : [SLURM_JOB_ID, SLURM_STEP_ID]).filter(Boolean).join('.')

/** What to add to this host's monotonic clock to get nanoseconds since 1970, to a millisecond. */
export const ownWallOffsetNs = (): bigint => BigInt(Date.now()) * 1_000_000n - process.hrtime.bigint()
