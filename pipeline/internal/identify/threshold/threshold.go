// Package threshold lists the sizes and counts at which the engine changes its method.
// None may change a result. They are variables so that tests can run on both sides of each.
package threshold

var (
	// LargeFile is the size of one file from which a command has large inputs. It is part of the meaning of keys:
	// format 1 gave such commands symbolic links, so raising it would serve the wrong results that it stored.
	LargeFile int64 = 16 << 20
	// LargeTotal is the same for all of a command's inputs together.
	LargeTotal int64 = 256 << 20

	// Bulky is the size of an input from which it is worth a reflink or a spare, and is linked if there is no room.
	Bulky int64 = 1 << 20

	// KeptEach bounds the cost of a source that a run keeps unasked, counted as for Snapshot.
	KeptEach int64 = 16 << 20
	// KeptInAll bounds that of all such sources.
	KeptInAll int64 = 64 << 20

	// Snapshot bounds the cost of the sources that a run copies as it starts, at 16 KiB a file beside its bytes.
	Snapshot int64 = 64 << 20

	// WaitForTick is how much hashing takes about as long as waiting to be able to trust it.
	WaitForTick int64 = 16 << 20

	// JobsPerCore is how many jobs take longer to examine than a thread takes to wake.
	JobsPerCore = 8

	// SyncEach is the most files that are flushed one by one. For more, one flush of the file system is cheaper.
	SyncEach = 6

	// Writing bounds the jobs that have given back their cores and wait for the disk.
	Writing = 64

	// AskAhead is how far beyond a job a remote is asked. The jobs of a sweep stand side by side.
	AskAhead = 64

	// MissesBeforeListing is the number of misses after which one listing of a remote answers instead.
	MissesBeforeListing = 64
	// MostListed is the most results that such a listing is read for.
	MostListed = 50_000
)
