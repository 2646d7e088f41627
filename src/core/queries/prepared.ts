import { type Grouping, groupings, type Statistics } from './statistics-model.ts'
import { quickStatisticsOf } from './statistics.ts'
import { getJson, putJson, type ByteCache } from '../byte-cache.ts'
import type { Trace } from '../trace/model.ts'
import { defaultScope, type Scope } from '../trace/scope.ts'

const statisticsKey = (scope: Scope, by: Grouping) => `statistics/${JSON.stringify([scope, by])}`

/** Does nothing the second time. */
export function prepareAnswers(cache: ByteCache, trace: Trace): void {
  const scope = defaultScope(trace)
  for (const by of groupings) {
    if (!cache.get(statisticsKey(scope, by)))
      putJson(cache, statisticsKey(scope, by), quickStatisticsOf(trace, scope, by))
  }
}

export const preparedStatistics = (cache: ByteCache, scope: Scope, by: Grouping): Statistics | undefined =>
  getJson(cache, statisticsKey(scope, by))
