//! Converts a Jupyter notebook to text that is diffed by cell.

use serde_json::Value;

/// Returns the cells and the metadata of the notebook `json`, without the payloads of outputs and attachments. Returns
/// `None` if `json` is not a notebook.
pub(super) fn format_notebook(json: &str) -> Option<String> {
    let mut notebook: Value = serde_json::from_str(json).ok()?;
    let mut text = String::new();
    for cell in notebook["cells"].as_array()? {
        text += &format!("# %% [{}]", cell["cell_type"].as_str()?);
        if let Some(tags) = cell["metadata"].get("tags") {
            text += &format!(" tags={tags}");
        }
        text.push('\n');
        match &cell["source"] {
            Value::Array(lines) => text.extend(lines.iter().filter_map(Value::as_str)),
            source => text += source.as_str()?,
        }
        text.push('\n');
        for error_name in cell["outputs"].as_array().into_iter().flatten().filter_map(|output| output["ename"].as_str())
        {
            text += &format!("# its stored output is the error {error_name}\n");
        }
    }
    if let Some(metadata) = notebook["metadata"].as_object_mut() {
        // The state of widgets is an output payload.
        metadata.remove("widgets");
    }
    Some(format!("{text}# %% [metadata]\n{:#}\n", notebook["metadata"]))
}
