import { Gauge } from 'lucide-react'
import { useState } from 'react'
import { calibrationSentences } from '../../core/calibration/sentences.ts'
import type { Calibration } from '../../core/run/model.ts'
import { deviceFacts } from '../../core/workload/device-facts.ts'
import type { DeviceListing } from '../../core/workload/model.ts'
import { runJob } from '../bridge/jobs.ts'
import { useQuery } from '../bridge/queries.ts'
import { Empty, Loaded } from '../controls/Empty.tsx'
import { DeviceField, deviceNamed, labelOf } from '../record/fields.tsx'
import { useLibrary } from '../state/library.ts'
import { BandwidthPlot, ConcurrencyTable } from './Measurements.tsx'
import { useIsMeasuring, measuring } from '../state/measuring.ts'
import './device.css'

function Calibrated({ calibration }: { calibration: Calibration }) {
  return (
    <>
      <ul className="device-sentences">
        {calibrationSentences(calibration).map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
      <div className="device-plots">
        <BandwidthPlot calibration={calibration} direction="toDevice" />
        <BandwidthPlot calibration={calibration} direction="fromDevice" />
      </div>
      <ConcurrencyTable calibration={calibration} />
    </>
  )
}

function Device({ devices }: { devices: readonly DeviceListing[] }) {
  const [choice, setChoice] = useState<string>()
  const device = deviceNamed(devices, choice)!
  const version = useLibrary((library) => library.version)
  const stored = useQuery('tuning.calibrations', { version }, { keep: true })
  const calibration = stored.data?.find(
    (each) => each.device.name === device.name && each.device.driver === device.driver,
  )
  const busy = useIsMeasuring()
  const calibrate = () =>
    measuring('calibration', () =>
      runJob('tuning.calibrate', { device: String(device.index) }, { title: `Calibrating ${device.name}` }),
    )

  return (
    <div className="page device">
      <header className="toolbar">
        <div className="spacer">
          <h1>{labelOf(devices, device)}</h1>
          <p className="muted">{deviceFacts(device).join(' · ')}</p>
        </div>
        {devices.length > 1 && <DeviceField maxLength={26} devices={devices} value={choice} onChange={setChoice} />}
        {calibration && (
          <button
            disabled={busy}
            onClick={calibrate}
            title={`Calibrated ${new Date(calibration.measuredAt).toLocaleString()}`}
          >
            <Gauge size={14} /> Calibrate again
          </button>
        )}
      </header>
      <Loaded answer={stored}>
        {() =>
          calibration ? (
            <Calibrated calibration={calibration} />
          ) : (
            <Empty icon={Gauge} title="This device has not been calibrated">
              <p>
                Calibrating measures its bandwidth and latency, and what this driver really runs together. Findings and
                predictions then use those figures. It takes a few seconds, and is best done while the machine is idle.
              </p>
              <button className="primary" disabled={busy} onClick={calibrate}>
                Calibrate
              </button>
            </Empty>
          )
        }
      </Loaded>
    </div>
  )
}

export function DevicePage() {
  return (
    <Loaded answer={useQuery('record.devices', {})} waiting="Looking for devices…">
      {(devices) => <Device devices={devices} />}
    </Loaded>
  )
}
