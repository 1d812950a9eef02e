// What releases.js bundles.

import * as THREE from "three";
import { Fadescope } from "../fadescope.js";

export { Fadescope, THREE };
