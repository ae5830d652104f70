package preview

// checkStrategies says which objects leave other controllers their fields, and which cannot.
func (p *Plan) checkStrategies() {
	applied, warnings := p.content.Applied()
	p.Applied = applied
	p.Warnings = append(p.Warnings, warnings...)
}
