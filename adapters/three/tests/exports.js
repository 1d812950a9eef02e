// What releases.js bundles.

import * as THREE from "three";
import { Smoother } from "../fadescope-smoother.js";
import { Fadescope } from "../fadescope.js";

export { Fadescope, Smoother, THREE };
