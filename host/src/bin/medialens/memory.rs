//! The program's allocator.

use std::time::Duration;

/// A document is millions of small pieces, which this keeps closer than the system's allocator does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// More seldom, a batch of photos holds much that it has freed. More often, OCR is slower.
const GIVE_BACK_EVERY: Duration = Duration::from_millis(250);

/// Keeps returning freed memory to the system. By itself the allocator does so only while it is used.
pub async fn give_back() {
    loop {
        tokio::time::sleep(GIVE_BACK_EVERY).await;
        mimalloc::collect(true);
    }
}
