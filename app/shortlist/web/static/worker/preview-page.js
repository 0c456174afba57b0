import { showPreview } from "./preview.js";

const preview = JSON.parse(document.getElementById("preview").textContent);
showPreview(document.getElementById("main"), preview);
