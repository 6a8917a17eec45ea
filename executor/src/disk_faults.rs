pub(crate) fn inject(_: &std::path::Path) -> std::io::Result<()> {
    Ok(())
}
