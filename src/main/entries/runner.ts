import { serve } from '../workload/runner/serve.ts'

serve()
