// The players in lib/players. scripts/test-engines runs the Godot add-on.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { AnimationClip, AnimationMixer, Group } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { inBrowser } from '../engines/browser.mjs';
import { testPlayer } from '../engines/scenes.mjs';
import { needsChromium } from './chromium.mjs';
import { needs, root, scratch, spawn, succeed } from './support.mjs';

testPlayer('three.js module', inBrowser('three'), needsChromium);
