// The values of the OpenCL headers that are used here.

export const PlatformInfo = { name: 0x902 } as const

export const DeviceType = { cpu: 2, gpu: 4, accelerator: 8, all: 0xffffffff } as const

export const DeviceQuery = {
  type: 0x1000,
  computeUnits: 0x1002,
  maxWorkGroupSize: 0x1004,
  maxBufferBytes: 0x1010,
  imageSupport: 0x1016,
  alignmentBits: 0x1019,
  memoryBytes: 0x101f,
  queueProperties: 0x102a,
  name: 0x102b,
  vendor: 0x102c,
  driver: 0x102d,
  version: 0x102f,
  extensions: 0x1030,
  unifiedMemory: 0x1035,
  maxDeviceQueues: 0x1051,
  svmCapabilities: 0x1053,
  maxPipeArguments: 0x1055,
  extensionsWithVersion: 0x1060,
  uuid: 0x106a,
  commandBufferCapabilities: 0x12a9,
} as const

export const contextPlatform = 0x1084

export const QueueProperty = { outOfOrder: 1, profiling: 2 } as const

export const MemoryFlag = {
  readWrite: 1,
  writeOnly: 2,
  readOnly: 4,
  useHostPointer: 8,
  allocHostPointer: 16,
  fineGrain: 1024,
} as const

export const SvmCapability = { coarse: 1, fine: 2 } as const

export const ImageType = { plain2d: 0x10f1, plain3d: 0x10f2, plain1d: 0x10f4, array1d: 0x10f5 } as const

export const MapFlag = { read: 1, write: 2, invalidate: 4 } as const

export const MigrationFlag = { toHost: 1, contentUndefined: 2 } as const

export const bufferRegion = 0x1220

export const ProgramInfo = { kernelNames: 0x1168, buildLog: 0x1183 } as const

export const KernelInfo = { argumentCount: 0x1191 } as const

export const WorkGroupInfo = {
  maxWorkGroupSize: 0x11b0,
  localBytes: 0x11b2,
  preferredMultiple: 0x11b3,
  privateBytes: 0x11b4,
} as const

export const ArgumentInfo = { space: 0x1196, access: 0x1197, type: 0x1198, qualifiers: 0x1199, name: 0x119a } as const

export const AddressSpace = { global: 0x119b, local: 0x119c, constant: 0x119d, private: 0x119e } as const

export const Qualifier = { const: 1, volatile: 4 } as const

export const executionStatus = 0x11d3

/** SUBMIT, START, END and COMPLETE follow. */
export const profilingQueued = 0x1280
