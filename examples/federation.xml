<?xml version="1.0" encoding="UTF-8"?>
<!-- The example catalogues as three archives. Real ones would have a <replica url="..."/>. -->
<federation version="1">
  <archive name="Optical">
    <file table="sources" location="optical.csv"/>
    <table name="sources" sigma="pos_err"/>
  </archive>
  <archive name="Infrared">
    <file table="sources" location="infrared.csv"/>
    <table name="sources" sigma="pos_err"/>
  </archive>
  <archive name="XRay">
    <file table="sources" location="xray.csv"/>
    <table name="sources" sigma="pos_err"/>
  </archive>
</federation>
