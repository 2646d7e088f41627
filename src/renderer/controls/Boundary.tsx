import { TriangleAlert } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { messageOf } from '../../core/errors.ts'
import { Empty } from './Empty.tsx'

/** Keeps a view that throws from taking the window with it. */
export class Boundary extends Component<{ children: ReactNode }, { error: string | null }> {
  override state = { error: null }

  static getDerivedStateFromError = (error: unknown) => ({ error: messageOf(error) })

  override render() {
    if (this.state.error === null) return this.props.children
    return (
      <Empty icon={TriangleAlert} tone="error" title="This view failed">
        <p>{this.state.error}</p>
        <button onClick={() => this.setState({ error: null })}>Try again</button>
      </Empty>
    )
  }
}
