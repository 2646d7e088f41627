import { sentence } from '../../../trace/describe.ts'
import { raceCheck } from './race-findings.ts'
import type { Rule } from './rule.ts'

/** A poll that sees CL_COMPLETE works on known drivers, but OpenCL 3.1.1 withdrew the promise that it orders memory. */
export const pollingOnly: Rule = () =>
  raceCheck('polling-only', ({ conflict, edge }) => ({
    message: sentence(`${conflict}, and only a status poll orders them, which OpenCL does not promise to be enough.`),
    fix: `Once the poll sees CL_COMPLETE, call clWaitForEvents on the event, which returns at once; or ${edge}.`,
  }))
