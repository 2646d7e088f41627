import { serve } from '../record/workload/runner/serve.ts'

serve()
