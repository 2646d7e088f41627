import { FactList, type Fact } from '../controls/FactList.tsx'
import './output.css'

export const Facts = ({ facts }: { facts: readonly Fact[] }) => <FactList className="run-facts-list" facts={facts} />
