/** Three lanes of a pipeline. */
export function Logo({ size }: { size: number }) {
  return (
    <svg width={size} height={size} viewBox="0 0 20 20" aria-hidden>
      <rect x="1" y="2" width="10" height="4.4" rx="1.4" fill="var(--to-device)" />
      <rect x="5" y="7.8" width="10" height="4.4" rx="1.4" fill="var(--compute)" />
      <rect x="9" y="13.6" width="10" height="4.4" rx="1.4" fill="var(--from-device)" />
    </svg>
  )
}
