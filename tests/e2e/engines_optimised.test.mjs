import { named } from '../engines/cases.mjs';
import { afterGltfpack, afterGltfTransform } from '../engines/optimisers.mjs';
import { testEngine } from '../engines/suite.mjs';
import { needsChromium } from './chromium.mjs';

const options = {
  tolerance: 0.005,
  simplifies: true,
  items: named('skinned', 'static', 'embedded in a scaled rig'),
  ...needsChromium,
};
testEngine('gltfpack', afterGltfpack, options);
testEngine('gltf-transform optimize', afterGltfTransform, options);
