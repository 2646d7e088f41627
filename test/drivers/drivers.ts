import { join } from 'node:path'

const tools = join(import.meta.dirname, '../../.tools')
const vendorsIn = (folder) => join(tools, folder, 'etc/OpenCL/vendors')
const rusticlCommands = join(import.meta.dirname, 'rusticl')

/** The drivers that install.sh provides, each as the environment in which programs and workloads find it alone. */
export const drivers = {
  pocl7: { OCL_ICD_VENDORS: vendorsIn('pocl7') },
  // It needs a newer C++ library than the one that the system's Node has loaded.
  intel: { OCL_ICD_VENDORS: vendorsIn('intel'), LD_LIBRARY_PATH: join(tools, 'intel/lib') },
  rusticl25: {
    OCL_ICD_VENDORS: join(vendorsIn('rusticl25'), 'rusticl.icd'),
    RUSTICL_ENABLE: 'llvmpipe',
    RUSTICL_LIBRARIES: join(tools, 'rusticl25/usr/lib/x86_64-linux-gnu'),
    PATH: `${rusticlCommands}:${process.env.PATH}`,
    QUEUESCOPE_NODE: join(rusticlCommands, 'start-node'),
    TEST_NODE: process.execPath,
  },
}
