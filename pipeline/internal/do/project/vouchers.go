package project

import (
	"encoding/json"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
)

// Vouchers are a project's own, by the key or the family of keys that each is for.
type Vouchers map[content.Digest]key.Voucher

func (p *Project) vouchersFile() string { return filepath.Join(p.state, "vouchers") }

// Vouchers finds none in a damaged file, so that their jobs run.
func (p *Project) Vouchers() Vouchers {
	var saved Vouchers
	text, err := disk.ReadFile(p.vouchersFile())
	if err != nil || json.Unmarshal(text, &saved) != nil || saved == nil {
		return Vouchers{}
	}
	return saved
}

// SaveVouchers needs the project's lock.
func (p *Project) SaveVouchers(v Vouchers) error {
	text, _ := json.Marshal(v) // it holds nothing that JSON cannot
	return disk.Replace(p.vouchersFile(), text)
}
