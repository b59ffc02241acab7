bidgate_part(model PUBLIC fmt::fmt)
