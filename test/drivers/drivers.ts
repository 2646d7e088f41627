import { join } from 'node:path'

const tools = join(import.meta.dirname, '../../.tools')
const vendorsIn = (folder) => join(tools, folder, 'etc/OpenCL/vendors')

/** The drivers that install.sh provides, each as the environment in which programs and workloads find it alone. */
export const drivers = {
  pocl7: { OCL_ICD_VENDORS: vendorsIn('pocl7') },
  intel: { OCL_ICD_VENDORS: vendorsIn('intel') },
  rusticl25: {
    OCL_ICD_VENDORS: vendorsIn('rusticl25'),
    LD_LIBRARY_PATH: join(tools, 'rusticl25/usr/lib/x86_64-linux-gnu'),
    RUSTICL_ENABLE: 'llvmpipe',
  },
}
