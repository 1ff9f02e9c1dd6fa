package history

import (
	"path/filepath"
	"strconv"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

const droppedSuffix = ".dropped"

// Drop removes a record. The newest leaves an empty ID.dropped, so that its id is never given again.
func (h History) Drop(id int) error {
	if !disk.Exists(h.Path(id + 1)) {
		ids, err := h.IDs()
		if err == nil && len(ids) > 0 && id == ids[len(ids)-1] {
			err = disk.Replace(filepath.Join(h.Dir, strconv.Itoa(id)+droppedSuffix), nil)
		}
		if err != nil {
			return err
		}
	}
	return disk.RemoveAll(h.Path(id))
}
